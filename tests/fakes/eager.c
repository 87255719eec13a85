/* A library that starts CUDA while it is being loaded, and so while the loader holds its lock. */
int cuInit(unsigned flags);

__attribute__((constructor)) static void start_cuda(void) { cuInit(0); }
