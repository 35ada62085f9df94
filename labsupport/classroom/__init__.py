"""Editions of the lessons, the learner's work folder, and grading."""


class ClassroomError(Exception):
    """A problem that the user can mend. The command line shows its text without a traceback."""
