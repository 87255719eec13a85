"""What an MPS cap does to a client, and what the driver and the daemon say about that client."""

from __future__ import annotations

import json
import time
from concurrent.futures import ThreadPoolExecutor

from trial import PYTHON, Trial, results_in

CAPS = (1, 10, 30, 50, 70)


def check(trial: Trial) -> None:
    with trial.private_mps("caps"):
        for cap in CAPS:
            check_cap(trial, cap)
        check_witnesses(trial)


def check_cap(trial: Trial, cap: int) -> None:
    variable = f"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE={cap}"
    recording = trial.record(f"cap-{cap}", "env", variable, PYTHON, "worker.py", "fill", str(trial.scaled(1_000)))
    [client] = results_in(recording.output)

    process = recording.process(client["pid"])
    trial.note(f"membership at {cap} %", process["mps"])
    trial.expect_equal(f"cap at {cap} %", (process["mps"] or {}).get("cap_percent"), cap)
    trial.expect_equal(f"kernels at {cap} %", process["kernel_count"], client["kernel_count"])

    # The analysis takes a cap to round down to whole pairs of SMs.
    sm_count = recording.gpu()["sm_count"]
    trial.expect_equal(f"SMs seen at {cap} % of {sm_count}", client["sms_seen"], max(2, sm_count * cap // 200 * 2))
    trial.note(f"most SMs on which one kernel ran at {cap} %", client["sms_used"])


def check_witnesses(trial: Trial) -> None:
    """Keeps what NVML and the daemon answer while a client runs."""
    command = [PYTHON, "raw_nvml.py", PYTHON, "worker.py", "busy_then_idle", str(trial.scaled(2))]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(trial.run, *command)
        replies: dict[str, str] = {}
        while not running.done() and not replies:
            time.sleep(0.2)
            replies = replies_once_a_client_runs(trial)
        *answers, client = results_in(running.result())

    trial.expect("questions that the daemon was asked about a client", len(replies), bool(replies))
    trial.keep_fixture("mps-replies.json", json.dumps(replies, indent=1))
    trial.keep_fixture("mps-nvml.jsonl", running.result())

    trial.note("pid of the client", client["pid"])
    for query in ("compute", "mps", "shares"):
        pids = {entry[0] for answer in answers if answer["query"] == query for entry in answer["answer"]}
        trial.note(f"pids in NVML's {query}", sorted(pids))


def replies_once_a_client_runs(trial: Trial) -> dict[str, str]:
    server = trial.ask_daemon("get_server_list\n").strip()
    if not server or not trial.ask_daemon(f"get_client_list {server}\n").strip():
        return {}

    questions = [
        "get_server_list",
        "get_default_active_thread_percentage",
        "get_default_client_priority",
        "get_device_client_list",
        "lspart",
        "ps",
        f"get_client_list {server}",
        f"get_active_thread_percentage {server}",
        f"get_server_status {server}",
        f"get_device_pinned_mem_limit {server} 0",
    ]
    return {question: trial.ask_daemon(f"{question}\n") for question in questions}
