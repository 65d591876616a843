import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.preprocessing import BinChoice
from workbench.preprocessing.bin_file import as_choices, as_toml

names = st.text(st.characters(categories=["L", "P", "S"], max_codepoint=0x2000), min_size=1, max_size=6)


@given(name=names, levels=st.sets(names, min_size=2, max_size=4), edges=st.sets(st.floats(-1e18, 1e18), max_size=4))
def test_what_is_written_reads_back_the_same(tmp_path_factory, name, levels, edges):
    first, *rest = sorted(levels)
    choices = {name: BinChoice(groups=[[first], rest], reason=name), "n 1": BinChoice(sorted(edges), special=[-9])}
    path = tmp_path_factory.getbasetemp() / "bins.toml"
    path.write_text(as_toml(choices), encoding="utf-8")
    assert as_choices(path) == choices


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    path = tmp_path / "bins.toml"
    path.write_text('[age]\nedges = [25]\nreason = "Règle du comité"\n', encoding=encoding, newline="\r\n")
    assert as_choices(path) == {"age": BinChoice([25], reason="Règle du comité")}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("edges = [40, 25]", "must rise"),
        ("edges = [1,500, 2,500]", "thousands"),
        ('edges = ["25"]', "no quotes"),
        ("edge = [25]", "did you mean 'edges'"),
        ("trend = “rising”", "straight quotes"),
        ('groups = [["a"], ["a", "b"]]', "More than one group"),
        ('groups = ["a", "b"]', "list of lists"),
    ],
)
def test_a_slip_is_named(tmp_path, line, message):
    path = tmp_path / "bins.toml"
    path.write_text(f"[age]\n{line}\n", encoding="utf-8")
    with pytest.raises(wb.WorkbenchError, match=message):
        as_choices(path)
