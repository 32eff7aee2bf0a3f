"""The exceptions. Each message names the cause, the place and the mend."""


class OutsampleError(Exception):
    """Any failure of outsample's own."""

    __module__ = "outsample"


class StudyError(OutsampleError, ValueError):
    """A key, formula or setting is at fault."""

    __module__ = "outsample"


class DataError(OutsampleError, ValueError):
    """The data cannot be read, or is too short for the study."""

    __module__ = "outsample"
