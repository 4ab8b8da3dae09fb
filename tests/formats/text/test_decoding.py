"""Text is read in the encodings that people save it in, and a guess is never silent."""

import pytest

from genetic_addon.diagnostics import GeneticError, GeneticWarning
from genetic_addon.formats.text.decoding import read_text

pytestmark = pytest.mark.filterwarnings("error::genetic_addon.GeneticWarning")


def read(folder, data):
    (folder / "a.csv").write_bytes(data)
    return read_text(folder / "a.csv")


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_short_table_reads_the_same_in_every_unicode_encoding(tmp_path, encoding, mark):
    for name in ("Ann", "Muñoz", "Иван", "Ольга", "Νίκος", "太郎", "€5"):
        text = f"name,sex\n{name},f\n"
        assert read(tmp_path, (mark + text).encode(encoding)) == text


@pytest.mark.parametrize("name", ["Muñoz", "José", "É", "O’Neil"])
def test_windows_1252_is_read_with_a_warning_that_shows_the_first_name(tmp_path, name):
    text = f"name,sex\nAnn,f\n{name},f"
    with pytest.warns(GeneticWarning, match=f"a.csv .*Windows-1252.*'{name}'"):
        assert read(tmp_path, text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("name", "encoding", "shown"),
    [("Иван", "cp1251", "Èâàí"), ("さくら", "shift_jis", "³"), ("太郎", "shift_jis", "¾")],
)
def test_another_code_page_is_not_garbled_in_silence(tmp_path, name, encoding, shown):
    with pytest.warns(GeneticWarning, match=f"{shown}.*save the file as UTF-8"):
        read(tmp_path, f"name,sex\n{name},f\n".encode(encoding))


@pytest.mark.parametrize(
    "data", [bytes(64), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"], ids=["nulls", "png"]
)
def test_a_binary_file_is_refused(tmp_path, data):
    with pytest.raises(GeneticError, match="not a text file"):
        read(tmp_path, data)
