"""`python -m g6_synth_browser.site SITE STATE` serves one site, in a container without the rest of G6."""

import sys
from pathlib import Path

from g6_synth_browser.site.model import PORT, Site
from g6_synth_browser.site.server import SiteServer, StoredSite

if __name__ == "__main__":
    site, state = map(Path, sys.argv[1:])
    SiteServer(StoredSite(Site.model_validate_json(site.read_bytes()), state), port=PORT).serve_forever()
