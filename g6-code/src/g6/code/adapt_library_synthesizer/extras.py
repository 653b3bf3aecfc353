"""Checking for a package without importing it, since most are only ever imported in the sandbox."""

import sys
from importlib.util import find_spec

from g6.code.adapt_library_synthesizer import codes
from g6.core import Refusal

_DISTRIBUTIONS = {
    "PIL": "pillow",
    "cv2": "opencv-python",
    "pdfminer": "pdfminer.six",
    "ruamel": "ruamel.yaml",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}


def require_installed(module: str) -> None:
    if sys.modules.get(module) is None and find_spec(module) is None:
        raise Refusal(
            codes.NOT_INSTALLED,
            f"This needs `{module}`, which is not installed.",
            f"Install it in G6's environment: pip install {_DISTRIBUTIONS.get(module, module)}",
        )
