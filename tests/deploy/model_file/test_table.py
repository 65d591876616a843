import ast
import dataclasses
import json
import zipfile
from pathlib import Path

import pytest

import workbench as wb
from workbench.core.cells.formats import CellFormat
from workbench.deploy.model_file import migration
from workbench.deploy.model_file.table import STORED_CLASSES, TAG_BY_CLASS

SAVED = Path(__file__).parents[1] / "saved"


def load_edited_format_1(edit_state, class_name, tmp_path):
    with zipfile.ZipFile(SAVED / "logit.wbm") as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(entries["model.json"])
    edit_state(next(entry["state"] for entry in document["objects"] if entry["class"] == class_name))
    with zipfile.ZipFile(tmp_path / "model.wbm", "w") as archive:
        for name, content in (entries | {"model.json": json.dumps(document)}).items():
            archive.writestr(name, content)
    return wb.load(tmp_path / "model.wbm")


def test_every_public_estimator_has_one_tag():
    assert {getattr(wb.models, name) for name in wb.models.__all__} <= TAG_BY_CLASS.keys()
    assert len(TAG_BY_CLASS) == len(STORED_CLASSES)


@pytest.mark.parametrize("tag", STORED_CLASSES)
def test_every_dataclass_field_is_declared(tag):
    stored_class = STORED_CLASSES[tag]
    assert len(stored_class.key_by_attribute) == len(stored_class.fields)
    if dataclasses.is_dataclass(stored_class.python_class):
        attributes = {field.name for field in dataclasses.fields(stored_class.python_class)}
        assert attributes <= stored_class.key_by_attribute.keys()


def test_saving_refuses_undeclared_attribute(tmp_path):
    model = wb.load(SAVED / "logit.wbm")
    model.estimator.extra_ = 1
    with pytest.raises(wb.WorkbenchError, match="'extra_' of Logit"):
        wb.save(model, tmp_path / "model.wbm")
    assert not list(tmp_path.iterdir())


def test_saving_refuses_state_that_would_not_load(tmp_path):
    model = wb.load(SAVED / "logit.wbm")
    del model.estimator.separated_
    with pytest.raises(wb.WorkbenchError, match=r"cannot be saved.*lacks the key 'separated_'"):
        wb.save(model, tmp_path / "model.wbm")


def test_unknown_key_is_refused(open_editable):
    file = open_editable("logit")
    file.get_fields("logit")["predict"] = 1
    with pytest.raises(wb.WorkbenchError, match="logit has the unknown key 'predict'"):
        file.load()


def test_every_missing_key_is_refused(open_editable):
    file = open_editable("scorecard")
    for tag in ("model", "scorecard", "column", "cell_format"):
        fields = file.get_fields(tag)
        for key in fields.keys() - {"feature_names_"}:
            value = fields.pop(key)
            with pytest.raises(wb.WorkbenchError, match=f"{tag} lacks the key '{key}'"):
                file.load()
            fields[key] = value


def test_unknown_tag_is_refused(open_editable):
    file = open_editable("logit")
    file.get_fields("model")["costs"] = file.add_object("Popen", {})
    with pytest.raises(wb.WorkbenchError, match="the tag 'Popen' is unknown"):
        file.load()


def test_unfitted_estimator_is_refused_as_predictor(open_editable):
    file = open_editable("logit")
    file.get_fields("estimator_predictor")["estimator"] = file.add_object("logit", {"link": "logit", "event": None})
    with pytest.raises(wb.WorkbenchError, match="not fitted"):
        file.load()


def test_migration_imports_no_stored_class():
    tree = ast.parse(Path(migration.__file__).read_text(encoding="utf-8"))
    modules = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert modules == {"typing", "workbench.core.state"}


def test_migration_supplies_fields_that_format_1_lacks():
    model = wb.load(SAVED / "scorecard.wbm")
    assert model.role_formats == {}
    assert model.target.blank_label is None
    for column in model.schema:
        assert column.cell_format == CellFormat()


@pytest.mark.parametrize(
    ("edit_state", "message"),
    [
        (lambda state: state.update(extra=1), "design has the unknown key 'extra'"),
        (lambda state: state.update(fill_values=None), "design has the unknown key 'fill_values'"),
        (lambda state: state.pop("stand_in"), "design lacks the key 'fill_values'"),
    ],
)
def test_format_1_keys_are_checked(edit_state, message, tmp_path):
    with pytest.raises(wb.WorkbenchError, match=message):
        load_edited_format_1(edit_state, "Design", tmp_path)
