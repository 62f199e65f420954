// This version of the package ships without its declarations; they only re-export these.
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
}
