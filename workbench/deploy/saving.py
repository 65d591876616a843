"""Saving and loading model files."""

import os
from pathlib import Path

from workbench.core.errors import FileError, WorkbenchError, naming
from workbench.core.log import logger
from workbench.core.paths import expand_path, resolve_path
from workbench.core.version import __version__
from workbench.deploy.model_file.archive import read_archive, write_archive
from workbench.deploy.model_file.decoder import decode_model
from workbench.deploy.model_file.encoder import ModelEncoder
from workbench.deploy.model_file.migration import FORMAT_VERSION, migrate_document
from workbench.deploy.model_file.redaction import Redactor
from workbench.harness.model import Model, checked_model
from workbench.io.output import OutputGuard


def save(model: Model, path: str | os.PathLike[str]) -> Path:
    """Write a built-in model to a file, atomically.

    The file holds no values or labels of the columns that the model does not use.

    Parameters
    ----------
    model : Model
    path : str or path-like
        By convention it ends in `.wbm`.

    Returns
    -------
    Path
        The file that was written.
    """
    checked_model(model)
    path = expand_path(path)
    guard = OutputGuard(model.training_paths)  # A loaded model may replace its own file.
    guard.check_files([path])

    ModelEncoder().add_object(model.predicts)  # An outside estimator is refused before any cross-validation.
    model.record  # noqa: B018
    encoder = ModelEncoder(Redactor(model).redact)
    root = encoder.add_object(model)
    document = {"format": FORMAT_VERSION, "workbench": __version__, "root": root, "objects": encoder.objects}
    with naming("The model cannot be saved"):
        decode_model(document, encoder.arrays)  # No file is written that `load` would refuse.

    with guard.stage_file(path) as staged_path:
        write_archive(staged_path, document, encoder.arrays)

    if row_count := model.predicts.stored_row_count:
        message = "%s holds the inputs of %s training rows, which its kernel needs. Guard it as you would the data."
        logger.warning(message, path, f"{row_count:,}")
    return path


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model file of any released format. It builds only this package's classes, and runs no code from the file.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    Model

    Raises
    ------
    FileError
        If the file is missing, damaged, or in a newer format.
    """
    path = expand_path(path)
    try:
        document, arrays = read_archive(path)
        model = decode_model(migrate_document(document), arrays)
        # One trial row shows a hyperparameter that prediction cannot use now, not in the middle of a later job.
        model.predict({name: [None] for name in model.schema.names})
    except FileNotFoundError:
        raise FileError(f"{path}: There is no such file; check the path.") from None
    except IsADirectoryError:
        raise FileError(f"{path} is a directory; name a model file.") from None
    except FileError as error:
        raise FileError(f"{path}: {error}") from None
    except Exception as error:  # Damage can show in any layer: the zip, the JSON, an array or an object's state.
        cause = error if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
        raise FileError(
            f"{path} is damaged, or is not a model file ({cause}); name a file that `fit` saved."
        ) from error
    model.file_path = resolve_path(path)
    return model
