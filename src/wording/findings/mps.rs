//! The words of the findings about MPS servers, their clients and their logs.

use super::words::FindingWords;
use crate::analysis::facts::{
    CapsOversubscribed, MpsClientWaiting, MpsFault, MpsLogsHealthy, NotMpsClient, SingleProcess,
};
use crate::harmonize::{Obstacle, WaitEnd};
use crate::text::{counted, duration, quantity, with_capital};
use crate::wording::hedges::likely;

pub fn mps_fault(facts: &MpsFault) -> FindingWords {
    let faults = counted(facts.fault_count, "fault");
    let first = &facts.first_fault;

    FindingWords::new(
        format!("{} failed", with_capital(&facts.server.in_sentence())),
        format!(
            "{faults} in all, the first being: {first}. A fatal fault ends every client on the \
             same GPU."
        ),
        "Read server.log and `dmesg` from that time, and run the clients one by one without MPS \
         to find the cause.",
    )
}

pub fn mps_client_waiting(facts: &MpsClientWaiting) -> FindingWords {
    let client = match facts.pid {
        Some(pid) => format!("Pid {pid}"),
        None => "A client".to_owned(),
    };
    let pending = pending_list(facts);

    match facts.obstacle {
        Obstacle::OtherUsersServer { pid } => {
            let server = match pid {
                Some(pid) => format!("server {pid}"),
                None => "the running server".to_owned(),
            };
            let (waits, who_hangs) = match facts.end {
                WaitEnd::EndOfLog => ("waits", "it hangs"),
                WaitEnd::Served | WaitEnd::NeverServed => ("waited", "all others hang"),
            };

            FindingWords::new(
                format!("{client} {waits} for another user's MPS server"),
                format!(
                    "{pending} A server serves one user, so {who_hangs} until every client of \
                     {server} has left."
                ),
                "Run all clients as the same user, or let the other user's clients finish first.",
            )
        }
        Obstacle::NotLogged => FindingWords::new(
            format!("{client} waits for an MPS server"),
            pending,
            "Look at the end of server.log for why no server became ready, or copy control.log \
             again if it is cut off.",
        ),
    }
}

fn pending_list(facts: &MpsClientWaiting) -> String {
    let wait = duration(facts.wait);
    let mut text = match facts.end {
        WaitEnd::EndOfLog if facts.wait == 0 => {
            "The log's last line puts it on the daemon's pending list.".to_owned()
        }
        WaitEnd::EndOfLog => {
            format!("It is still on the daemon's pending list where the log ends, {wait} later.")
        }
        WaitEnd::Served => {
            format!("It was on the daemon's pending list for {wait} before it was served.")
        }
        WaitEnd::NeverServed => {
            format!("It was on the daemon's pending list for up to {wait}, and no line serves it.")
        }
    };

    if facts.other_client_count > 0 {
        let others = counted(facts.other_client_count, "other client");
        text += &format!(" {others} waited too.");
    }
    text
}

pub fn not_mps_client(facts: &NotMpsClient) -> FindingWords {
    let NotMpsClient {
        process,
        reason,
        server,
        ..
    } = facts;
    let likely = likely(facts.evidence);
    let server = server.in_sentence();

    let consequence = match facts.client_count {
        0 => format!("No client of {server} is known, so MPS does nothing for this GPU"),
        1 => format!(
            "So it takes turns with the client of {server}, and no limit of MPS applies to it"
        ),
        count => format!(
            "So it takes turns with the {} of {server}, and no limit of MPS applies to it",
            counted(count, "client")
        ),
    };

    FindingWords::new(
        format!("{process} is {likely}not using MPS"),
        format!("{reason} {consequence}."),
        "Start it after the daemon, with the same `CUDA_MPS_PIPE_DIRECTORY`. If it runs in a \
         container, start that with `--ipc=host`.",
    )
}

pub fn caps_oversubscribed(facts: &CapsOversubscribed) -> FindingWords {
    let title = format!("The MPS caps total {}", quantity(facts.total_percent, "%"));
    if facts.has_dram_rivals {
        return FindingWords::new(
            title,
            "A cap is a ceiling and reserves nothing, so these clients can still compete for the \
             same SMs. Some also compete for DRAM bandwidth.",
            "A total of 100 % or less would ease only the first. Of caps, SM partitions and MIG, \
             only MIG divides bandwidth.",
        );
    }

    FindingWords::new(
        title,
        "A cap is a ceiling and reserves nothing, so these clients can still compete for the same \
         SMs. That often helps throughput.",
        "For steadier latency, keep the total at 100 % or less. Only static SM partitions and MIG \
         reserve SMs.",
    )
}

pub fn single_process(facts: &SingleProcess) -> FindingWords {
    let process = &facts.process;
    let server = facts.server.in_sentence();
    let remark_on_cap = if facts.is_capped {
        " All that MPS does here is to cap it."
    } else {
        ""
    };

    FindingWords::new(
        "MPS does little for one process",
        format!(
            "{process} is the only client of {server}. MPS overlaps the kernels of different \
             processes, and a process's own streams overlap without it.{remark_on_cap}"
        ),
        "Run several processes under it, or use more streams in this one.",
    )
}

pub fn mps_logs_healthy(facts: &MpsLogsHealthy) -> FindingWords {
    let servers = counted(facts.server_count, "server");
    let mut detail = format!("Clients came to {servers}, and no line reports a fault.");

    let line_count = facts.alarming_line_count;
    if line_count > 0 {
        let lines = counted(line_count, "line");
        let are = if line_count == 1 { "is" } else { "are" };
        detail += &format!(
            " {lines} with “credentials” or “failed” {are} routine: the daemon writes the first \
             as a client probes it, and the server the second as one disconnects."
        );
    }

    FindingWords::new(
        "The MPS logs are healthy",
        detail,
        "Nothing needs mending here. Whether MPS helped shows only in kernels.",
    )
}
