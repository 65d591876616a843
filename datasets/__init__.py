"""The bundled tables. They are installed as `workbench._data`."""
