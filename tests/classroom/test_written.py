import pytest

from labsupport.classroom.assignment import load_assignment
from labsupport.classroom.choices import choose
from labsupport.classroom.editions import student_edition
from labsupport.classroom.grading.notebook import from_document
from labsupport.classroom.grading.written import written_answer
from labsupport.classroom.handout import hand_out


@pytest.mark.parametrize("number", "12345678")
def test_an_answer_typed_into_the_questions_cell_is_found(number):
    assignment = load_assignment(choose(number, None, [], {}))
    lesson = from_document(student_edition(assignment.solution))
    for name in assignment.written_points:
        work = hand_out(assignment, hints=False)
        assert written_answer(name, from_document(work), lesson) == ""
        question = work.cells[[cell.id for cell in work.cells].index(name) - 1]
        question.source += "\n\nyour answer with two\nlines"
        assert written_answer(name, from_document(work), lesson) == "your answer with two\nlines"
    assert assignment.written_points
