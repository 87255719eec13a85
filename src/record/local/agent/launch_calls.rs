//! Traces the API calls that start GPU work or wait for it, and no others, since each traced call
//! costs time.

use std::collections::HashMap;
use std::ffi::CStr;

use super::cupti::{CUPTI_SUCCESS, CallSwitch, Cupti};
use super::layout;

/// More than the functions of either CUDA API.
const FUNCTION_ID_LIMIT: u32 = 2_000;
const OFF: u8 = 0;
const ON: u8 = 1;

/// CUDA's runtime API or its driver API.
struct TracedApi {
    record_kind: u32,
    callback_domain: u32,
    /// Absent up to CUDA 12.4.
    call_switch: Option<CallSwitch>,
}

fn both_apis(cupti: &Cupti) -> [TracedApi; 2] {
    [
        TracedApi {
            record_kind: layout::runtime_call::KIND,
            callback_domain: layout::RUNTIME_DOMAIN,
            call_switch: cupti.enable_runtime_call,
        },
        TracedApi {
            record_kind: layout::driver_call::KIND,
            callback_domain: layout::DRIVER_DOMAIN,
            call_switch: cupti.enable_driver_call,
        },
    ]
}

/// The functions to trace, with their names. The default has none.
#[derive(Default)]
pub struct LaunchCalls(HashMap<ApiFunction, &'static CStr>);

#[derive(PartialEq, Eq, Hash)]
struct ApiFunction {
    record_kind: u32,
    id: u32,
}

impl LaunchCalls {
    /// Asks CUPTI for the name of every function, and chooses by that.
    pub fn find(cupti: &Cupti) -> Self {
        let mut names = HashMap::new();
        for api in both_apis(cupti) {
            let record_kind = api.record_kind;
            for id in 1..FUNCTION_ID_LIMIT {
                if let Some(name) = cupti.call_name(api.callback_domain, id)
                    && starts_or_awaits_work(&name.to_string_lossy())
                {
                    names.insert(ApiFunction { record_kind, id }, name);
                }
            }
        }
        Self(names)
    }

    /// Gives nothing for a function that is not to be traced.
    pub fn name_of(&self, record_kind: u32, id: u32) -> Option<&'static CStr> {
        self.0.get(&ApiFunction { record_kind, id }).copied()
    }

    pub fn enable(&self, cupti: &Cupti) {
        for api in both_apis(cupti) {
            let accepted_count = self.switch_each(&api, ON);

            // Where single functions cannot be traced, all are, and the tracer leaves out the rest.
            if accepted_count == 0 && self.ids_in(&api).next().is_some() {
                (cupti.enable)(api.record_kind);
            }
        }
    }

    pub fn disable(&self, cupti: &Cupti) {
        for api in both_apis(cupti) {
            self.switch_each(&api, OFF);
            (cupti.disable)(api.record_kind);
        }
    }

    /// Returns for how many functions CUPTI accepted the change.
    fn switch_each(&self, api: &TracedApi, state: u8) -> usize {
        let Some(switch) = api.call_switch else {
            return 0;
        };

        let mut accepted_count = 0;
        for id in self.ids_in(api) {
            if switch(id, state) == CUPTI_SUCCESS {
                accepted_count += 1;
            }
        }
        accepted_count
    }

    fn ids_in(&self, api: &TracedApi) -> impl Iterator<Item = u32> {
        self.0
            .keys()
            .filter(|function| function.record_kind == api.record_kind)
            .map(|function| function.id)
    }
}

fn starts_or_awaits_work(function: &str) -> bool {
    let name = function.trim_start_matches('_');
    let Some(action) = name.strip_prefix("cuda").or(name.strip_prefix("cu")) else {
        return false;
    };

    // This one launches a function on the CPU.
    if action.starts_with("LaunchHostFunc") {
        return false;
    }
    let starts = ["Launch", "GraphLaunch", "Memcpy", "Memset"];
    action.contains("Synchronize") || starts.iter().any(|start| action.starts_with(start))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_calls_that_start_gpu_work_are_traced() {
        for name in [
            "cudaLaunchKernel_v7000",
            "__cudaLaunchKernel_v13000",
            "cuGraphLaunch",
            "cudaStreamSynchronize_v3020",
            "cuMemcpyHtoDAsync_v2",
        ] {
            assert!(super::starts_or_awaits_work(name), "{name}");
        }
        for name in [
            "cudaGetDevice_v3020",
            "cuGraphAddMemcpyNode",
            "cuLaunchHostFunc",
            "",
        ] {
            assert!(!super::starts_or_awaits_work(name), "{name}");
        }
    }
}
