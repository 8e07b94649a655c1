"""Unpacking archives, and its limits."""

import gc
import gzip
import tarfile
import zipfile

import pytest

from annotation.errors import Refusal
from annotation.formats import list_files, source, unpacking
from annotation.formats.source import Source


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_archive_expands_to_non_hidden_files_and_is_cleaned_up(tmp_path):
    members = {"a/one.txt": "一", "a/two.txt.gz": gzip.compress(b"two"), "__MACOSX/a/._one": "x"}
    files = list_files(Source(write_zip(tmp_path / "all.zip", members), "zh"))
    assert [(file.name, file.text) for file in files] == [("a/one.txt", "一"), ("two.txt", "two")]
    path = files[0].path
    del files
    gc.collect()
    assert not path.exists()


def test_gbk_member_names_are_decoded(tmp_path):
    path = write_zip(tmp_path / "all.zip", {"NAMEHERE.txt": "text"})
    path.write_bytes(path.read_bytes().replace(b"NAMEHERE", "新闻材料".encode("gbk")))
    assert list_files(Source(path, "zh"))[0].name == "新闻材料.txt"


@pytest.mark.parametrize("name", ["../outside.txt", "a\\..\\..\\outside.txt", "{}/outside.txt"])
def test_path_traversal_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="leads out of the archive"):
        list_files(Source(write_zip(tmp_path / "all.zip", {name.format(tmp_path): "x"}), "zh"))
    assert not (tmp_path / "outside.txt").exists()


def test_a_link_in_a_tar_is_not_followed(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "link.txt").symlink_to(tmp_path / "private.txt")
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "link.txt", "link.txt")
    with pytest.raises(Refusal, match="holds no files"):
        list_files(Source(tmp_path / "all.tar.gz", "zh"))


def test_size_nesting_and_line_length_limits_are_enforced(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(source, "MAX_LINE_LENGTH", 10)
    (tmp_path / "big.gz").write_bytes(gzip.compress(b"x" * 2000))
    for path in (tmp_path / "big.gz", write_zip(tmp_path / "big.zip", {"a.txt": "x" * 2000})):
        with pytest.raises(Refusal, match="unpacks to more"):
            list_files(Source(path, "zh"))
    content = b"x"
    for _ in range(4):
        content = gzip.compress(content)
    (nested_path := tmp_path / "a.gz.gz.gz.gz").write_bytes(content)
    with pytest.raises(Refusal, match="nest more than 3 deep"):
        list_files(Source(nested_path, "zh"))
    (long_line_path := tmp_path / "long.txt").write_text("short\n" + "x" * 11)
    with pytest.raises(Refusal, match="line 2: the line is over"):
        list(Source(long_line_path, "zh").iter_lines())


@pytest.mark.parametrize("name", ["a.zip", "a.gz", "a.tar.gz", "a.xz"])
def test_corrupt_archive_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"not an archive")
    with pytest.raises(Refusal, match="cannot be unpacked"):
        list_files(Source(tmp_path / name, "zh"))
