from .collection.boxes import read_boxes as read_boxes
from .collection.opening import open_collection as open_collection
from .core.errors import SymbrowserError as SymbrowserError
from .core.method import Pose as Pose
from .core.method import Sizes as Sizes
from .core.progress import Progress as Progress
from .evaluation.annotated import evaluate_spotting as evaluate_spotting
from .evaluation.retrieval import evaluate as evaluate
from .export.hits import export_marks as export_marks
from .indexing.build import train_dictionary as train_dictionary
from .indexing.dictionary import load_dictionary as load_dictionary
from .learning.ksvd import ksvd as ksvd
from .learning.omp import omp as omp
from .project.loading import open_project as open_project
from .project.project import Project as Project
from .samples.catalogue import write_sample as write_sample
from .search.building import build_index as build_index
from .search.building import index_pages as index_pages
from .search.counting import count_legend as count_legend
from .search.legends import legend_of as legend_of
from .search.model import Query as Query
from .search.model import Search as Search
from .search.model import query_image as query_image
from .search.review import Hit as Hit

__version__: str
