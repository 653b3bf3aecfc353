"""What an agent reads before its first call, with every member and plugin installed."""

import json

from support.mcp_session import mcp_session
from support.tokens import tokens


def test_it_names_the_jobs_within_1500_tokens():
    with mcp_session() as session:
        instructions = session.client.instructions
        tools = [
            tool.model_dump(mode="json", by_alias=True, exclude_none=True)
            for tool in session.tools().values()
        ]
    listing = json.dumps(tools, separators=(",", ":"))
    for text in (instructions, listing):
        assert [job for job in ("Python", "rename", "paper", "benchmark") if job not in text] == []
    assert tokens(instructions) + tokens(listing) <= 1500
