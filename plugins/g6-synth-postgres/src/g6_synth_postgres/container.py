"""A PostgreSQL task in a container, where the agent's account is the superuser, as it is in MCPMark."""

import shlex

from g6.core.files import read_bytes
from g6_synth_postgres.attempts import read_solution
from g6_synth_postgres.mcp_server import OVERRIDES, REQUIREMENTS
from synth.service import Container, Task

_URL = "postgresql://postgres:postgres@127.0.0.1:5432/task"
_VARIABLES = (
    "POSTGRES_HOST=127.0.0.1 POSTGRES_PORT=5432 POSTGRES_USERNAME=postgres POSTGRES_PASSWORD=postgres "
    f"POSTGRES_DATABASE=task DATABASE_URL={_URL}"
)
_DOCKERFILE = f"""\
COPY overrides.txt /tmp/
RUN python3 -m venv /server && /server/bin/pip install uv \\
 && /server/bin/uv pip install --python /server --overrides /tmp/overrides.txt {shlex.join(REQUIREMENTS)}
COPY prepare.py /tmp/
RUN service postgresql start \\
 && runuser -u postgres -- psql -c "ALTER ROLE postgres PASSWORD 'postgres'" \\
    -c "CREATE DATABASE task ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0" \\
 && {_VARIABLES} python3 /tmp/prepare.py \\
 && service postgresql stop && rm /tmp/prepare.py
ENTRYPOINT ["sh", "-c", "service postgresql start && exec \\"$@\\"", "-"]
"""


def container_for(task: Task) -> Container:
    solve = None
    if task.solution_file.exists():
        sql = shlex.quote(read_solution(task.solution_file))
        solve = f"printf %s {sql} | psql --quiet --single-transaction --set ON_ERROR_STOP=1 --file - {_URL}"
    return Container(
        packages=["postgresql", "python3-psycopg2", "python3-venv"],
        dockerfile=_DOCKERFILE,
        context={
            "overrides.txt": OVERRIDES.read_bytes(),
            "prepare.py": read_bytes(task.require_environment()),
        },
        server=["/server/bin/postgres-mcp", "--access-mode=unrestricted", _URL],
        ready=f"pg_isready --quiet --dbname {_URL}",
        note=f"The database is {_URL}.",
        verify=f"{_VARIABLES} python3 verify.py task",
        solve=solve,
    )
