// wgpu asks for every limit that it knows, and a browser refuses a device if one name is new to it.
// So this page's request keeps only the compute and buffer limits that the adapter lists.
if ("GPUAdapter" in window) {
  const requestDevice = GPUAdapter.prototype.requestDevice;
  const needed = /^max(Compute.*|BufferSize|StorageBufferBindingSize|StorageBuffersPerShaderStage)$/;
  /** @param {GPUDeviceDescriptor} [descriptor] */
  GPUAdapter.prototype.requestDevice = function (descriptor) {
    if (descriptor?.label !== "ndrange-lab") return requestDevice.call(this, descriptor);
    const limits = Object.entries(descriptor.requiredLimits ?? {});
    const known = limits.filter(([name]) => needed.test(name) && name in this.limits);
    return requestDevice.call(this, { ...descriptor, requiredLimits: Object.fromEntries(known) });
  };
}
