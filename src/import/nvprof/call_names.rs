//! The names of CUDA calls, for which nvprof stores only CUPTI's numbers.

use std::borrow::Cow;

/// Each API numbers its calls by itself.
#[derive(Clone, Copy)]
pub enum CudaApi {
    Runtime,
    Driver,
}

impl CudaApi {
    /// Only the calls that start or wait for GPU work have their real names.
    pub fn call_name(self, callback_id: i64) -> Cow<'static, str> {
        let name = match (self, callback_id) {
            (Self::Runtime, 13) => "cudaLaunch",
            (Self::Runtime, 20) => "cudaMalloc",
            (Self::Runtime, 22) => "cudaFree",
            (Self::Runtime, 31) => "cudaMemcpy",
            (Self::Runtime, 41) => "cudaMemcpyAsync",
            (Self::Runtime, 49) => "cudaMemset",
            (Self::Runtime, 51) => "cudaMemsetAsync",
            (Self::Runtime, 131) => "cudaStreamSynchronize",
            (Self::Runtime, 135) => "cudaEventRecord",
            (Self::Runtime, 137) => "cudaEventSynchronize",
            (Self::Runtime, 147) => "cudaStreamWaitEvent",
            (Self::Runtime, 165) => "cudaDeviceSynchronize",
            (Self::Runtime, 211) => "cudaLaunchKernel",
            (Self::Runtime, 269) => "cudaLaunchCooperativeKernel",
            (Self::Runtime, 311) => "cudaGraphLaunch",
            (Self::Runtime, 430) => "cudaLaunchKernelExC",
            (Self::Driver, 307) => "cuLaunchKernel",
            (Self::Driver, 477) => "cuLaunchCooperativeKernel",
            (Self::Driver, 514) => "cuGraphLaunch",
            (Self::Driver, 652) => "cuLaunchKernelEx",
            (Self::Runtime, _) => return format!("Runtime call {callback_id}").into(),
            (Self::Driver, _) => return format!("Driver call {callback_id}").into(),
        };
        name.into()
    }
}
