"""The generators of browser tasks. Each file has its data, and then one class."""

from g6_synth_browser.generators.account_update import WebAccountUpdateGenerator
from g6_synth_browser.generators.best_offer import WebBestOfferGenerator
from g6_synth_browser.generators.form_wizard import WebFormWizardGenerator
from g6_synth_browser.generators.search_trail import WebSearchTrailGenerator
from g6_synth_browser.generators.table_report import WebTableReportGenerator
from g6_synth_browser.generators.ticket_triage import WebTicketTriageGenerator

GENERATORS = (
    WebTableReportGenerator,
    WebFormWizardGenerator,
    WebAccountUpdateGenerator,
    WebSearchTrailGenerator,
    WebTicketTriageGenerator,
    WebBestOfferGenerator,
)
