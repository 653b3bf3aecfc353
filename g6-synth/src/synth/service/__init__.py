"""What a plugin needs to add an MCP service, which it returns from the `g6_task_services` hook."""

from synth.service.base import Finding, Judgement, Rendering, Service
from synth.service.connection import ServerCommand
from synth.service.container import Container
from synth.service.installing import install_once, node_program, npm_package
from synth.service.progress import share_done
from synth.service.scratch import scratch_folder
from synth.service.session import Script, Session, Turn
from synth.service.task import Task
from synth.service.verifying import Verdict, run_verifier

__all__ = [
    "Container",
    "Finding",
    "Judgement",
    "Rendering",
    "Script",
    "ServerCommand",
    "Service",
    "Session",
    "Task",
    "Turn",
    "Verdict",
    "install_once",
    "node_program",
    "npm_package",
    "run_verifier",
    "scratch_folder",
    "share_done",
]
