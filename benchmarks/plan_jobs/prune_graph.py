"""Delete the services that have no module any more."""

import fs
import memory

ROOT = "/repo"

listing = fs.list_directory_with_sizes(path=f"{ROOT}/src", sortBy="name")["content"]
modules = [line.split()[1].removesuffix(".py") for line in listing.splitlines() if line.startswith("[FILE]")]
services = memory.search_nodes(query="service")["entities"]
gone = [service["name"] for service in services if service["name"] not in modules]
outcome = memory.delete_entities(entityNames=gone)
if not outcome["success"]:
    raise ValueError(outcome["message"])
gone
