"""How a result shows itself at a prompt and in a notebook."""

import pandas as pd

from workbench.core.escaping import escape_control_characters


class Overview:
    """A title and the one table that matters most, with no column hidden for lack of width."""

    def _title(self) -> str:
        raise NotImplementedError

    def _overview(self) -> pd.DataFrame:
        raise NotImplementedError

    def __repr__(self) -> str:
        table = self._overview().to_string(max_rows=pd.options.display.max_rows)
        return escape_control_characters(f"<{self._title()}>\n{table}")

    def _repr_html_(self) -> str:
        return self._overview().to_html()
