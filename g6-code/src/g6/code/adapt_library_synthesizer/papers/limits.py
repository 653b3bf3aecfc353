"""Where papers may come from, and how large they may be."""

MAX_BYTES = 25 * 1024 * 1024
MAX_CHARACTERS = 200_000
"""As much as is sent to a model, or returned in one reply."""
MAX_PAGED_CHARACTERS = 2_000_000
CHARACTERS_A_PAGE = 16_000
MAX_PAGES = 500

HOSTS = (
    "aclanthology.org",
    "arxiv.org",
    "biorxiv.org",
    "dl.acm.org",
    "doi.org",
    "drops.dagstuhl.de",
    "eprint.iacr.org",
    "hal.science",
    "idp.springer.com",
    "ieeexplore.ieee.org",
    "ietf.org",
    "jmlr.org",
    "journals.plos.org",
    "link.springer.com",
    "medrxiv.org",
    "nature.com",
    "ncbi.nlm.nih.gov",
    "nvlpubs.nist.gov",
    "ojs.aaai.org",
    "openaccess.thecvf.com",
    "openreview.net",
    "papers.nips.cc",
    "proceedings.mlr.press",
    "proceedings.neurips.cc",
    "rfc-editor.org",
    "usenix.org",
)
