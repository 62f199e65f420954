const NAMES = /^(?:NODE_EXTRA_CA_CERTS|HF_ENDPOINT|HF_TOKEN|(?:https?|no)_proxy)$/i;

/** What the model's download needs from the real environment, for a throw-away home that inherits nothing else. */
export const downloadEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => NAMES.test(name)));
