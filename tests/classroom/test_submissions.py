import unicodedata
import zipfile

import pytest

from labsupport.classroom import ClassroomError
from labsupport.classroom.grading import Ungradable, submissions
from labsupport.classroom.grading.submissions import open_submissions
from tests.classroom.handing_in import hand_in, zipped


def found_in(source):
    with open_submissions(source) as (found, _):
        return [(s.student, s.number, [file.name for file in s.files]) for s in found]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["b.ipynb", "A.ipynb", "A.pdf", ".ipynb_checkpoints/b-checkpoint.ipynb", "notes.txt"],
            [("A", "", ["A.ipynb", "A.pdf"]), ("b", "", ["b.ipynb"])],
        ),
        (
            ["in/ann/ps/lab.ipynb", "in/bob/ps/lab.ipynb", "in/cy/ps/lab (1).ipynb"],
            [("ann", "", ["lab.ipynb"]), ("bob", "", ["lab.ipynb"]), ("cy", "", ["lab (1).ipynb"])],
        ),
        (
            ["lee_7_100_a_1_2_b.ipynb", "lee_7_99_a.ipynb", "lee_LATE_8_5_a.pdf", "ng_9_text.html"],
            [
                ("lee (7)", "7", ["lee_7_99_a.ipynb", "lee_7_100_a_1_2_b.ipynb"]),
                ("lee (8)", "8", ["lee_LATE_8_5_a.pdf"]),
                ("ng", "9", ["ng_9_text.html"]),
            ],
        ),
        (
            [
                unicodedata.normalize("NFD", "Zoë Ñ_31_assignsubmission_file_/lab.ipynb"),
                "A_B_32_assignsubmission_file/x_1_2_y.ipynb",
                "李雷_33_assignsubmission_file_lab.ipynb",
                "__MACOSX/._lab.ipynb",
            ],
            [
                ("A_B", "32", ["x_1_2_y.ipynb"]),
                ("Zoë Ñ", "31", ["lab.ipynb"]),
                ("李雷", "33", ["李雷_33_assignsubmission_file_lab.ipynb"]),
            ],
        ),
    ],
    ids=["flat", "a folder each", "Canvas", "Moodle"],
)
def test_files_go_to_their_students_in_a_zip_as_in_a_folder(names, expected, tmp_path):
    files = dict.fromkeys(names, b"{}")
    assert found_in(zipped(tmp_path / "all.zip", files)) == expected
    assert found_in(hand_in(tmp_path / "all", files)) == expected


def test_accents_survive_a_zip_that_does_not_declare_utf8(tmp_path):
    path = zipped(tmp_path / "a.zip", {"ZoXX.ipynb": b"{}"})
    path.write_bytes(path.read_bytes().replace(b"ZoXX", "Zoë".encode()))
    with open_submissions(path) as ((found,), _):
        assert (found.student, found.files[0].read()) == ("Zoë", b"{}")


@pytest.mark.parametrize("name", ["../a.ipynb", "/a.ipynb", "C:/a.ipynb", "x\\..\\..\\a.ipynb"])
def test_a_zip_with_an_escaping_path_is_refused(name, tmp_path):
    with pytest.raises(ClassroomError, match="leads out of the zip"):
        found_in(zipped(tmp_path / "a.zip", {"fine.ipynb": b"{}", name: b"{}"}))


def test_sizes_are_limited(tmp_path, monkeypatch):
    path = zipped(tmp_path / "a.zip", {"big.ipynb": bytes(3 * 10**6), "small.ipynb": b"{}"})
    monkeypatch.setattr(submissions, "LARGEST_FILE_MB", 2)
    with open_submissions(path) as ((big, small), _):
        assert small.files[0].read() == b"{}"
        with pytest.raises(Ungradable, match="larger than 2 MB"):
            big.files[0].read()
    monkeypatch.setattr(submissions, "LARGEST_ZIP_MB", 2)
    with pytest.raises(ClassroomError, match="3 MB unpacked"):
        found_in(path)


def test_damage_to_one_file_of_a_zip_stays_with_that_student(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.ipynb", "first")
        archive.writestr("b.ipynb", "second")
    path.write_bytes(path.read_bytes().replace(b"first", b"frist"))
    with open_submissions(path) as ((a, b), _):
        assert b.files[0].read() == b"second"
        with pytest.raises(Ungradable, match="cannot be read"):
            a.files[0].read()


def test_a_source_without_submissions_is_explained(tmp_path):
    with pytest.raises(ClassroomError, match="holds no notebooks"):
        found_in(tmp_path)
    with pytest.raises(ClassroomError, match="There is no"):
        found_in(tmp_path / "nowhere")
    with pytest.raises(ClassroomError, match="not a whole zip"):
        found_in(hand_in(tmp_path, {"a.zip": b"PK\x03\x04"}) / "a.zip")
