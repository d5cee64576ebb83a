"""An exception for each status of the C library."""


class Error(Exception):
    """Any failure that the library reports."""


class ArgumentError(Error, ValueError):
    """An unknown name, a value out of range, or memory that cannot be written."""


class MismatchError(Error, ValueError):
    """A pixel type or grid that does not fit."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device is full."""


class UnsupportedError(Error):
    """This build or machine lacks what is needed."""


class CancelledError(Error):
    """Pipeline.cancel has ended the update."""


class DeviceError(Error):
    """A compilation, transfer or launch failed."""


class DeviceLostError(DeviceError):
    """A kernel faulted, and this process cannot use the device again."""


_BY_STATUS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: MismatchError,
    3: FileError,
    4: OutOfMemoryError,
    5: UnsupportedError,
    6: CancelledError,
    7: DeviceError,
    8: DeviceLostError,
}
