"""What is no sound saved posterior gets a clear error."""

import json
import tracemalloc
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import graphfield as gf

SOUND = Path(__file__).parent / "versions/1/labels.gf"
with ZipFile(SOUND) as _zipped:
    MEMBERS = {name: _zipped.read(name) for name in _zipped.namelist()}
MANIFEST = json.loads(MEMBERS["manifest.json"])


def load(folder, content):
    (folder / "fit.gf").write_bytes(content)
    return gf.load(folder / "fit.gf")


def with_member(name, content):
    buffer = BytesIO()
    with ZipFile(buffer, "w") as zipped:
        for key, value in {**MEMBERS, name: content}.items():
            if value is not None:
                zipped.writestr(key, value)
    return buffer.getvalue()


def with_array(name, array):
    np.save(buffer := BytesIO(), array)
    return with_member(f"{name}.npy", buffer.getvalue())


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(gf.InputError, match=r"absent\.gf: No such file"):
        gf.load(tmp_path / "absent.gf")


@pytest.mark.parametrize("content", [b"node,mean\n", with_member("manifest.json", None)], ids=len)
def test_another_kind_of_file(content, tmp_path):
    with pytest.raises(gf.InputError, match="not a saved posterior"):
        load(tmp_path, content)


def test_a_later_version(tmp_path):
    manifest = json.dumps({"format": MANIFEST["format"], "version": 1000})
    with pytest.raises(gf.InputError, match=r"version 1000.*Upgrade"):
        load(tmp_path, with_member("manifest.json", manifest))


def test_a_file_cut_short(tmp_path):
    content = SOUND.read_bytes()
    for length in range(2, len(content), 499):
        with pytest.raises(gf.InputError, match="damaged or incomplete"):
            load(tmp_path, content[:length])


def test_a_flipped_bit_is_refused_or_harmless(tmp_path):
    sound = gf.load(SOUND).to_frame()
    for at in range(0, SOUND.stat().st_size, 53):
        content = bytearray(SOUND.read_bytes())
        content[at] ^= 1 << at % 8
        try:
            assert load(tmp_path, content).to_frame().equals(sound)
        except gf.InputError:
            continue


@pytest.mark.parametrize("name", [name for name in MEMBERS if name.endswith(".npy")])
def test_an_array_that_is_missing_or_of_another_shape(name, tmp_path):
    array = np.load(BytesIO(MEMBERS[name]))
    for content in with_member(name, None), with_array(name[:-4], array[None]):
        with pytest.raises(gf.InputError, match="damaged"):
            load(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("data/nodes", np.full(6, 6)),
        ("data/order", np.zeros(6, int)),
        ("graph/edges", np.full((2, 5), -1)),
        ("graph/weights", np.full(5, np.nan)),
        ("result/mean", np.zeros((5, 1))),
        ("result/mean", np.full((6, 1), None)),
    ],
)
def test_an_array_that_contradicts_the_rest(name, array, tmp_path):
    with pytest.raises(gf.InputError, match="damaged"):
        load(tmp_path, with_array(name, array))


def test_a_claim_of_a_huge_array_allocates_nothing(tmp_path):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 1)}
    np.lib.format.write_array_header_1_0(buffer := BytesIO(), header)
    tracemalloc.start()
    with pytest.raises(gf.InputError, match="not of the size that it claims"):
        load(tmp_path, with_member("result/mean.npy", buffer.getvalue() + bytes(48)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
