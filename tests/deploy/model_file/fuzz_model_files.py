"""Edit the stored models at random, and use each edited file that loads. Run it as a script, since it may crash.

Usage: python fuzz_model_files.py EDITS_PER_FILE SEED [FILE ...]

Each file is edited as it is stored, and again after saving it in the current format with a recomputed checksum.
"""

import copy
import faulthandler
import json
import logging
import random
import sys
import tempfile
import traceback
import warnings
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

import workbench as wb
from workbench.deploy.model_file.archive import CHECKSUM_NAME, read_archive, write_archive

SAVED = Path(__file__).parents[1] / "saved"
TIMEOUT_SECONDS = 300
INTEGERS = [-1, 0, 1, 2, 3, 7, 254, 255, 256, 2**31 - 1, 2**40, -(2**31)]
FLOATS = [0.0, -1.0, 0.5, 1e300, -1e300, np.nan, np.inf, -np.inf]
JSON_VALUES = [*INTEGERS, 10**30, 0.5, 1e300, {"float": "nan"}, {"float": "inf"}, None, True, "", "category", []]


def edit_array(array, rng):
    """Return `array` with another element, length, shape or dtype."""
    if array.size and rng.random() < 0.7:
        edited = array.copy()
        elements = edited[rng.choice(array.dtype.names)] if array.dtype.names else edited
        index = rng.randrange(elements.size)
        if rng.random() < 0.4:
            elements.flat[index] = elements.flat[rng.randrange(elements.size)]
        else:
            elements.flat[index] = np.array(rng.choice(FLOATS if array.dtype.kind == "f" else INTEGERS)).astype(
                elements.dtype
            )
        return edited
    array = np.atleast_1d(array)
    variants = [
        array[:-1],
        array[:0],
        array[..., :-1],
        array[::-1],
        np.concatenate([array, array]),
        array.T,
        array[None],
    ]
    if not array.dtype.names:
        variants.append(array.astype(rng.choice(["f8", "i8", "i1", "f4"])))
    return rng.choice(variants)


def list_locations(container):
    """Return (container, key) for each value below a JSON list or object."""
    locations = []
    for key in container if isinstance(container, dict) else range(len(container)):
        locations.append((container, key))
        if isinstance(container[key], dict | list):
            locations += list_locations(container[key])
    return locations


def edit_document(document, rng):
    """Change, delete or repeat one value of one object, or redirect one reference."""
    entry = rng.choice(document["objects"])
    fields = entry.get("fields") or entry["state"]
    key = rng.choice(list(fields))
    nested = list_locations(fields[key]) if isinstance(fields[key], dict | list) else []
    container, key = rng.choice([(fields, key), *nested])
    if key == "object":
        container[key] = rng.randrange(len(document["objects"]))
    elif isinstance(container, list) and rng.random() < 0.5:
        container[key : key + 1] = rng.choice([[], [container[key]] * 2])
    else:
        container[key] = rng.choice(JSON_VALUES)


def write_model_file(path, document, arrays):
    """Write a file with a valid checksum, or with none in format 1."""
    write_archive(path, document, arrays)
    if document["format"] == 1:
        with zipfile.ZipFile(path) as archive:
            entries = {name: archive.read(name) for name in archive.namelist() if name != CHECKSUM_NAME}
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in entries.items():
                archive.writestr(name, content)


def use_model(model, table, directory):
    """Run every job on `model`. Each may refuse it, with one of the package's own errors."""
    jobs = [
        lambda: model.predict(table),
        model.summary,
        lambda: model.rules().text(complete=True),
        lambda: (model.grades(), model.cutoffs()),
        lambda: wb.export(model, directory / "model.sql"),
        lambda: wb.export(model, directory / "model.xlsx"),
        lambda: wb.validate(model, table).summary(),
        lambda: wb.save(model, directory / "saved_again.wbm"),
    ]
    for job in jobs:
        with suppress(wb.WorkbenchError):
            job()


def fuzz_file(path, edit_count, rng, table, directory):
    """Return the number of edits of `path` that were refused, were used, or raised another error."""
    counts = Counter()
    original_document, original_arrays = read_archive(path)
    edited_path = directory / "edited.wbm"
    for edit_index in range(edit_count):
        document = copy.deepcopy(original_document)
        arrays = list(original_arrays)
        if rng.random() < 0.5:
            edit_document(document, rng)
        else:
            index = rng.randrange(len(arrays))
            arrays[index] = edit_array(arrays[index], rng)
        write_model_file(edited_path, document, arrays)
        faulthandler.dump_traceback_later(TIMEOUT_SECONDS, exit=True)
        try:
            model = wb.load(edited_path)
        except wb.WorkbenchError:
            counts["refused"] += 1
            continue
        try:
            use_model(model, table, directory)
            counts["used"] += 1
        except Exception:
            counts["failed"] += 1
            print(f"{path.name}, format {document['format']}, edit {edit_index}:", file=sys.stderr)
            traceback.print_exc(limit=-3)
    return counts


def main():
    edit_count, seed, *file_names = sys.argv[1:]
    faulthandler.enable()
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")  # An edited number may overflow.
    table = wb.read_table(SAVED / "new.csv")
    counts = Counter()
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for path in map(Path, file_names or sorted(SAVED.glob("*.wbm"))):
            rng = random.Random(f"{seed} {path.name}")
            for source in (path, wb.save(wb.load(path), directory / path.name)):
                counts += fuzz_file(source, int(edit_count), rng, table, directory)
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
