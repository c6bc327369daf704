import gzip
import stat
import zipfile

import pytest

from governance import ingestion_ports
from governance.errors import Invalid
from ingestion.readers.tree import open_tree


def zipped(folder, files):
    with zipfile.ZipFile(folder / "upload", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return folder / "upload"


def refusal(path):
    with pytest.raises(Invalid) as caught, open_tree(path, "memory.zip") as tree:
        [tree.text(name) for name in tree.names()]
    return caught.value.message


def test_a_single_file_has_its_real_name(tmp_path):
    (tmp_path / "upload").write_bytes(b"caf\xe9\r\n")
    with open_tree(tmp_path / "upload", "Notes.CSV") as tree:
        assert (tree.names(), tree.text("Notes.CSV")) == (["Notes.CSV"], "café\n")


def test_a_zip_loses_its_wrapping_and_clutter_and_reports_links(tmp_path):
    link = zipfile.ZipInfo("top/link.md")
    link.external_attr = stat.S_IFLNK << 16
    files = {"top/b.md": "b", "top\\sub\\a.gz": gzip.compress(b"a"), link: "b.md"}
    files |= {"__MACOSX/top/._b.md": "", "top/.DS_Store": "", "top/.git/HEAD": ""}
    with open_tree(zipped(tmp_path, files), "x.ZIP") as tree:
        assert (tree.names(), tree.links) == (["b.md", "sub/a.gz"], ["link.md"])
        assert tree.text("sub/a.gz") == "a"


def test_a_folders_links_are_reported_and_not_followed(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "private.md").write_text("private")
    (tmp_path / "in/own.md").write_text("own")
    (tmp_path / "in/CLAUDE.md").symlink_to(tmp_path / "private.md")
    (tmp_path / "in/up").symlink_to(tmp_path)
    with open_tree(tmp_path / "in", "in") as tree:
        assert (tree.names(), tree.links) == (["own.md"], ["CLAUDE.md", "up"])


@pytest.mark.parametrize("name", ["../a.md", "/a.md", "a/../../b.md", "..\\a.md", "C:\\a.md"])
def test_a_name_outside_the_folder_is_refused(tmp_path, name):
    assert "outside its folder" in refusal(zipped(tmp_path, {name: "x"}))


@pytest.mark.parametrize(
    "files", [{"a": b"x" * 600, "b": b"x" * 600}, {"a.gz": gzip.compress(b"x" * 5000, mtime=0)}]
)
def test_unpacking_past_the_limit_is_refused(tmp_path, monkeypatch, files):
    monkeypatch.setattr(ingestion_ports, "UNPACKED_BYTES", 1000)
    assert "unpacks to more than" in refusal(zipped(tmp_path, files))


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [(8, b"\x01", "encrypted"), (24, b"\x05\x00", "damaged"), (0, b"XX", "damaged")],
    ids=["encrypted", "understated size", "broken directory"],
)
def test_an_unreadable_zip_says_why(tmp_path, offset, patch, cause):
    path = zipped(tmp_path, {"a.md": "x" * 5000})
    content = bytearray(path.read_bytes())
    at = content.index(b"PK\x01\x02") + offset
    content[at : at + len(patch)] = patch
    path.write_bytes(content)
    assert cause in refusal(path)


def test_a_large_file_streams_in_its_own_encoding(tmp_path):
    path = zipped(tmp_path, {"a.csv": b"plain\r\n" * 30_000 + b"caf\xe9"})
    with open_tree(path, "a.zip") as tree, tree.lines("a.csv") as lines:
        assert list(lines) == ["plain\n"] * 30_000 + ["café"]
