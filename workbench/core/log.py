"""The package's logger. Its messages can hold users' text, and reach the terminal by default."""

import logging

from workbench.core.escaping import escape_control_characters


def _escape_record(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    escaped_message = escape_control_characters(message)
    if escaped_message != message:
        record.msg = escaped_message
        record.args = ()
    return True


logger = logging.getLogger("workbench")
logger.addFilter(_escape_record)
