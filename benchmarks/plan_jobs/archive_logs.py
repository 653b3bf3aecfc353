"""Move the logs to a folder named after today, keeping each one's errors."""

import fs
import time_

ROOT = "/repo"

today = time_.get_current_time(timezone="UTC")["datetime"][:10]
archive = f"{ROOT}/archive/{today}"
fs.create_directory(path=f"{ROOT}/archive")
fs.create_directory(path=archive)
kept = 0
for path in fs.search_files(path=f"{ROOT}/logs", pattern="*.log")["content"].splitlines():
    errors = [line for line in fs.read_text_file(path=path)["content"].splitlines() if " ERROR " in line]
    fs.move_file(source=path, destination=f"{archive}/{path.split('/')[-1]}")
    fs.write_file(path=path, content="\n".join(errors))
    kept += len(errors)
kept
