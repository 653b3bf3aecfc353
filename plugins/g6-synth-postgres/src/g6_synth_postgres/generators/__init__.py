"""One folder for each kind of task: the generator with its SQL oracle, and a verifier in Python."""

from g6_synth_postgres.generators.constraints import Constraints
from g6_synth_postgres.generators.deduplication import Deduplication
from g6_synth_postgres.generators.indexing import Indexing
from g6_synth_postgres.generators.migration import Migration
from g6_synth_postgres.generators.permissions import Permissions
from g6_synth_postgres.generators.query_repair import QueryRepair
from g6_synth_postgres.generators.reorganization import Reorganization
from g6_synth_postgres.generators.report_view import ReportView
from g6_synth_postgres.generators.row_security import RowSecurity
from g6_synth_postgres.generators.transfer_function import TransferFunction

GENERATORS = (
    Migration,
    Deduplication,
    ReportView,
    Constraints,
    RowSecurity,
    Reorganization,
    TransferFunction,
    QueryRepair,
    Indexing,
    Permissions,
)
