"""Python's scope rules: which binding each identifier of a module means."""

from g6.code.meta_programming.syntax.scopes.model import Binding as Binding
from g6.code.meta_programming.syntax.scopes.model import Occurrence as Occurrence
from g6.code.meta_programming.syntax.scopes.model import Role as Role
from g6.code.meta_programming.syntax.scopes.model import Scope as Scope
from g6.code.meta_programming.syntax.scopes.model import Scopes as Scopes
from g6.code.meta_programming.syntax.scopes.model import is_builtin as is_builtin
from g6.code.meta_programming.syntax.scopes.model import mangle as mangle
from g6.code.meta_programming.syntax.scopes.resolution import analyze_scopes as analyze_scopes
