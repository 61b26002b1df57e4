// wgpu asks for every limit that it knows, and a browser refuses a device if one name is new to it.
// So the page's own request keeps only the limits that the page needs.
if ("GPUAdapter" in window) {
  const { requestDevice } = GPUAdapter.prototype;
  const NEEDED_LIMITS = /^max(Compute.*|BufferSize|StorageBufferBindingSize|StorageBuffersPerShaderStage)$/;

  /** @param {GPUDeviceDescriptor} [descriptor] */
  GPUAdapter.prototype.requestDevice = function (descriptor) {
    if (descriptor?.label !== "ndrange-lab") return requestDevice.call(this, descriptor);
    const needed = Object.entries(descriptor.requiredLimits ?? {}).filter(
      ([name]) => NEEDED_LIMITS.test(name) && name in this.limits,
    );
    return requestDevice.call(this, { ...descriptor, requiredLimits: Object.fromEntries(needed) });
  };
}
