"""The built-in generators for MCPMark's filesystem service, in the order in which they take turns."""

from synth.services.filesystem.generator import Generator
from synth.services.filesystem.generators.author_folders import AuthorFolders
from synth.services.filesystem.generators.budget_computation import BudgetComputation
from synth.services.filesystem.generators.clause_lookup import ClauseLookup
from synth.services.filesystem.generators.code_tracing import CodeTracing
from synth.services.filesystem.generators.contact_merging import ContactMerging
from synth.services.filesystem.generators.dispute_review import DisputeReview
from synth.services.filesystem.generators.duplicate_finder import DuplicateFinder
from synth.services.filesystem.generators.duplicate_names import DuplicateNames
from synth.services.filesystem.generators.extension_grouping import ExtensionGrouping
from synth.services.filesystem.generators.file_splitting import FileSplitting
from synth.services.filesystem.generators.gradebased_score import GradebasedScore
from synth.services.filesystem.generators.music_report import MusicReport
from synth.services.filesystem.generators.pattern_matching import PatternMatching
from synth.services.filesystem.generators.requirements_writing import RequirementsWriting
from synth.services.filesystem.generators.size_classification import SizeClassification
from synth.services.filesystem.generators.smallest_merge import SmallestMerge
from synth.services.filesystem.generators.structure_analysis import StructureAnalysis
from synth.services.filesystem.generators.structure_mirror import StructureMirror
from synth.services.filesystem.generators.time_classification import TimeClassification
from synth.services.filesystem.generators.timeline_extraction import TimelineExtraction
from synth.services.filesystem.generators.uppercase import Uppercase

GENERATORS: tuple[type[Generator], ...] = (
    SizeClassification,
    ExtensionGrouping,
    SmallestMerge,
    DuplicateFinder,
    Uppercase,
    PatternMatching,
    FileSplitting,
    StructureMirror,
    AuthorFolders,
    GradebasedScore,
    MusicReport,
    BudgetComputation,
    ClauseLookup,
    TimelineExtraction,
    ContactMerging,
    TimeClassification,
    StructureAnalysis,
    DisputeReview,
    DuplicateNames,
    CodeTracing,
    RequirementsWriting,
)
