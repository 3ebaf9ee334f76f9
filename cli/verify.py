from oov_vectors._util.wording import counted

from . import options
from .output import say


def verify(folder: options.ModelFolder) -> None:
    """Check every byte of a model against the checksums that it was saved with."""
    from oov_vectors.exporting import require_agreement
    from oov_vectors.persistence.folder import FOLDER, undisturbed, verify_folder

    verified = verify_folder(folder)
    if folder / FOLDER in verified:
        undisturbed(folder / FOLDER, lambda: require_agreement(folder))
    for imputer, files in verified.items():
        size = sum(file.stat().st_size for file in files)
        say(f"{imputer} is whole: {counted(len(files), 'file')}, {size:,} bytes.")
