import pytest


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a file of the given name, and return its path."""

    def write(contents, name="file.csv"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tmp_path / name

    return write
