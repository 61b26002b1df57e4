// Gets the page's first device while the wasm is still on its way, and mends wgpu's request for any later one.
if (navigator.gpu && "GPUAdapter" in window) {
  const { gpu } = navigator;
  const { requestDevice } = GPUAdapter.prototype;
  const NEEDED_LIMITS = /^max(Compute.*|BufferSize|StorageBufferBindingSize|StorageBuffersPerShaderStage)$/;
  /** @type {GPUFeatureName[]} */
  const WANTED_FEATURES = ["subgroups", "timestamp-query"];
  /** @type {WeakMap<GPUAdapter, Promise<GPUDevice>>} */
  const devices = new WeakMap();

  // wgpu asks for every limit that it knows, and a browser refuses a device if one name is new to it.
  /** @param {GPUAdapter} adapter */
  const deviceOf = (adapter) => {
    /** @type {Record<string, number>} */
    const requiredLimits = {};
    for (const name in adapter.limits) if (NEEDED_LIMITS.test(name)) requiredLimits[name] = Reflect.get(adapter.limits, name);
    const requiredFeatures = WANTED_FEATURES.filter((feature) => adapter.features.has(feature));
    const device = devices.get(adapter) ?? requestDevice.call(adapter, { label: "ndrange-lab", requiredLimits, requiredFeatures });
    devices.set(adapter, device);
    return device;
  };
  /** @param {GPUDeviceDescriptor} [descriptor] */
  GPUAdapter.prototype.requestDevice = function (descriptor) {
    return descriptor?.label === "ndrange-lab" ? deviceOf(this) : requestDevice.call(this, descriptor);
  };

  const { requestAdapter } = gpu;
  const first = gpu.requestAdapter({ powerPreference: "high-performance" });
  // wgpu meets any failure when it asks.
  first.then((adapter) => adapter && deviceOf(adapter)).catch(() => {});
  /** @param {GPURequestAdapterOptions} [options] */
  gpu.requestAdapter = (options) => {
    if (options?.powerPreference !== "high-performance") return requestAdapter.call(gpu, options);
    gpu.requestAdapter = requestAdapter;
    return first;
  };
}
