// Stands in for the image and WebAssembly back ends, which embedding text on Node never calls.
export default {};
