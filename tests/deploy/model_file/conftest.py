from pathlib import Path

import pytest

import workbench as wb
from workbench.deploy.model_file.archive import read_archive, write_archive

SAVED = Path(__file__).parents[1] / "saved"


class EditableFile:
    """A stored model in the current format. Loading it recomputes the checksum."""

    def __init__(self, name, directory):
        self.path = wb.save(wb.load(SAVED / f"{name}.wbm"), directory / "model.wbm")
        self.document, self.arrays = read_archive(self.path)

    def get_fields(self, tag):
        return next(entry["fields"] for entry in self.document["objects"] if entry["tag"] == tag)

    def get_array(self, tag, key):
        return self.arrays[self.get_fields(tag)[key]["array"]]

    def set_array(self, tag, key, array):
        self.arrays[self.get_fields(tag)[key]["array"]] = array

    def add_object(self, tag, fields):
        self.document["objects"].append({"tag": tag, "fields": fields})
        return {"object": len(self.document["objects"]) - 1}

    def load(self):
        write_archive(self.path, self.document, self.arrays)
        return wb.load(self.path)


@pytest.fixture
def open_editable(tmp_path):
    """From the name of a stored model to an `EditableFile`."""
    return lambda name: EditableFile(name, tmp_path)
