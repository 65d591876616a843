import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import workbench as wb


def replace_entry(path, name, content):
    """Rewrite one entry with a valid zip CRC, and leave the checksum as it is."""
    with zipfile.ZipFile(path) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()} | {name: content}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry, entry_content in entries.items():
            archive.writestr(entry, entry_content)


def test_unedited_file_loads_after_repacking(open_editable):
    assert open_editable("cart").load().name == "cart"


def test_flipped_bit_in_any_entry_fails_checksum(open_editable):
    path = open_editable("logit").path
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    for name, content in entries.items():
        index = content.index(b'"cutoff": 0.5') + 12 if name == "model.json" else -1
        edited = bytearray(content)
        edited[index] ^= 1
        replace_entry(path, name, bytes(edited))
        with pytest.raises(wb.WorkbenchError, match=r"damaged.*checksum"):
            wb.load(path)
        replace_entry(path, name, content)
    assert wb.load(path).cutoff == 0.5


def test_schemas_that_disagree_are_refused(open_editable):
    file = open_editable("gradient_boosting")
    first_column = file.get_fields("schema")["columns"]["tuple"][:1]
    short_schema = file.add_object("schema", {"columns": {"tuple": first_column}})
    for tag, key in [("bin_mapper", "schema"), ("model", "schema")]:
        fields = file.get_fields(tag)
        original = fields[key]
        fields[key] = short_schema
        with pytest.raises(wb.WorkbenchError, match=r"damaged.*schema differs"):
            file.load()
        fields[key] = original


@pytest.mark.parametrize("name", ["cart", "c45", "random_forest"])
@pytest.mark.parametrize(
    ("field", "index", "value"),
    [
        ("parent", -1, 2**31 - 1),
        ("parent", 1, 2),
        ("parent", 1, 1),
        ("child", 0, 2**30),
        ("column", 0, 3),
        ("route", 0, 2**30),
    ],
)
def test_wrong_tree_index_is_refused(open_editable, name, field, index, value):
    file = open_editable(name)
    file.get_array("tree", "nodes")[field][index] = value
    with pytest.raises(wb.WorkbenchError, match=r"damaged.*a tree's"):
        file.load()


@pytest.mark.parametrize("level_count", [15, 40, 2000])
def test_exponentially_shared_objects_are_refused(open_editable, level_count):
    file = open_editable("stack")
    reference = None
    for _ in range(level_count):
        reference = file.add_object(
            "stack_classifier", {"estimators": [reference] * 2, "alpha": 1, "event": None, "random_state": 0}
        )
    file.get_fields("stack_classifier")["estimators"] = [reference]
    with pytest.raises(wb.WorkbenchError, match=r"damaged.*(shared too often|nested too deeply)"):
        file.load()


def test_cyclic_reference_is_refused(open_editable):
    file = open_editable("logit")
    file.get_fields("model")["params"] = {"dict": [["model", {"object": file.document["root"]}]]}
    with pytest.raises(wb.WorkbenchError, match=r"damaged.*nested too deeply"):
        file.load()


def test_array_with_two_references_is_refused(open_editable):
    file = open_editable("logit")
    fields = file.get_fields("input_ranges")
    fields["high"] = fields["low"]
    with pytest.raises(wb.WorkbenchError, match=r"damaged.*two references"):
        file.load()


@pytest.mark.parametrize(
    ("name", "tag", "key", "array", "message"),
    [
        ("kpclr", "kpclr", "landmarks_", np.empty((10**12, 0)), "impossible shape"),
        ("kpclr", "kpclr", "landmarks_", np.zeros((3, 1)), "landmarks must have the shape"),
        ("scorecard", "bins", "bin_by_slot", np.zeros(1, np.int64), "slots must have the shape"),
        ("scorecard", "bins", "bin_by_slot", np.zeros(1, np.int8), "wrong type"),
        ("mlp", "mlp_classifier", "weights_", np.zeros(2), "weights must have the shape"),
        ("adaboost", "tree", "values", np.zeros((3, 2)), "wrong number of outputs"),
    ],
)
def test_array_of_wrong_shape_or_dtype_is_refused(open_editable, name, tag, key, array, message):
    file = open_editable(name)
    file.set_array(tag, key, array)
    with pytest.raises(wb.WorkbenchError, match=message):
        file.load()


@pytest.mark.parametrize(
    ("tag", "key"), [("cell_format", "decimal"), ("cell_format", "time_zone"), ("column", "type"), ("logit", "link")]
)
def test_unknown_choice_is_refused(open_editable, tag, key):
    file = open_editable("segmented")
    file.get_fields(tag)[key] = "unknown"
    with pytest.raises(wb.WorkbenchError, match="damaged"):
        file.load()


def test_point_scale_that_overflows_is_refused(open_editable):
    file = open_editable("scorecard")
    file.get_fields("point_scale")["base_points"] = 1e300
    with pytest.raises(wb.WorkbenchError, match="point scale is out of range"):
        file.load()


def test_zip_bomb_is_refused_before_unpacking(open_editable):
    path = open_editable("baseline").path
    replace_entry(path, "model.json", b" " * 20_000_000)
    with pytest.raises(wb.WorkbenchError, match="past the limit"):
        wb.load(path)


def test_seeded_edits_of_every_stored_model_never_crash():
    script = Path(__file__).with_name("fuzz_model_files.py")
    process = subprocess.run([sys.executable, script, "2", "0"], capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr
    counts = json.loads(process.stdout)
    assert counts.keys() == {"refused", "used"}, process.stderr
