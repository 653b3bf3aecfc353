"""The synthesizer's codes."""

from g6.core import Code

SPEC_PROPOSED = Code("G6_E_SYNTH_SPEC_PROPOSED", "The spec is a model's reading; only its shape was checked.")
CHECKS_PASSED = Code("G6_E_SYNTH_CHECKS_PASSED", "The module passed the checks that the reply lists.")
UNCHECKED = Code("G6_E_SYNTH_UNCHECKED", "The module was built and, as asked, not run.")
PAPER_READ = Code("G6_E_SYNTH_PAPER_READ", "The paper's text was extracted; the reply says what may be lost.")
WRITTEN = Code("G6_E_SYNTH_WRITTEN", "The files were written as given.")

NO_ORACLE = Code("G6_E_SYNTH_NO_ORACLE", "There is no example to check against.")
QUOTE_NOT_FOUND = Code("G6_E_SYNTH_QUOTE_NOT_FOUND", "An example's quotation is not in the paper's text.")
BAD_SPEC = Code("G6_E_SYNTH_BAD_SPEC", "The spec has no name or no steps, or the model gave no usable one.")
BAD_PROPERTY = Code("G6_E_SYNTH_BAD_PROPERTY", "A property can't be evaluated as it is written.")
BAD_FILES = Code("G6_E_SYNTH_BAD_FILES", "A file's name is not portable, or a needed file is missing.")
FILES_CHANGED = Code(
    "G6_E_SYNTH_FILES_CHANGED", "A file has changed since it was written, so none was removed."
)
TOO_LARGE = Code("G6_E_SYNTH_TOO_LARGE", "The files or the paper are past a limit.")
UNKNOWN_KIND = Code("G6_E_SYNTH_UNKNOWN_KIND", "No backend builds that kind of module.")
UNSUPPORTED = Code("G6_E_SYNTH_UNSUPPORTED", "The backend can't do something that was asked for.")
NOT_INSTALLED = Code(
    "G6_E_CODE_CHECKER_NOT_INSTALLED", "A needed package is missing; the reply has the command."
)
PAPER_UNREADABLE = Code("G6_E_SYNTH_PAPER_UNREADABLE", "The paper is empty, damaged or in an unknown format.")
PDF_ENCRYPTED = Code("G6_E_SYNTH_PDF_ENCRYPTED", "The PDF is encrypted.")
PDF_IMAGE_ONLY = Code("G6_E_SYNTH_PDF_IMAGE_ONLY", "The PDF has no text, as a scan has none.")

INVALID_CODE = Code("G6_E_SYNTH_INVALID_CODE", "The implementation does not compile or does not load.")
UNDECLARED_IMPORT = Code("G6_E_SYNTH_UNDECLARED_IMPORT", "The implementation imports an undeclared package.")
EXAMPLE_FAILED = Code("G6_E_SYNTH_EXAMPLE_FAILED", "The implementation gives a wrong result for an example.")
HELD_BACK_FAILED = Code("G6_E_SYNTH_HELD_BACK_FAILED", "It fits the seen examples, but not a held-back one.")
PROPERTY_FAILED = Code("G6_E_SYNTH_PROPERTY_FAILED", "A property does not hold; the reply has the input.")
TIMEOUT = Code("G6_E_SYNTH_TIMEOUT", "The implementation ran out of time.")
RESOURCE_LIMIT = Code(
    "G6_E_SYNTH_RESOURCE_LIMIT", "It ran past the limit of memory, processes, files or output."
)
NO_RESULT = Code("G6_E_SYNTH_NO_RESULT", "The run ended without reporting all its results.")
CHECK_FAILED = Code("G6_E_SYNTH_CHECK_FAILED", "One of the backend's own checks failed, or never ran.")
BAD_EXAMPLE = Code("G6_E_SYNTH_BAD_EXAMPLE", "An example can't be run as it is written.")
BAD_REFERENCE = Code("G6_E_SYNTH_BAD_REFERENCE", "The reference does not load, or gives no answer.")
REFERENCE_DIFFERS = Code(
    "G6_E_SYNTH_REFERENCE_DIFFERS", "A result or gradient is not the reference's; the reply has the input."
)
CODE_CHANGED = Code("G6_E_SYNTH_CODE_CHANGED", "A package's files are not those that its provenance records.")
HELD_BACK = Code("G6_E_SYNTH_HELD_BACK", "The examples are stored where no op shows them.")
