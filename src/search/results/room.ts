/** A claim on bytes: at most `size`, and otherwise in proportion to `weight`. */
export interface Claim {
  size: number;
  weight: number;
}

/** Divides `bytes` among the claims. What one cannot use goes to the others. */
export function divideRoom(claims: Claim[], bytes: number): number[] {
  const shares = new Map<Claim, number>();
  let room = Math.max(0, bytes);
  let weights = claims.reduce((sum, { weight }) => sum + weight, 0);
  for (const claim of claims.toSorted((a, b) => a.size / a.weight - b.size / b.weight)) {
    const share = Math.min(claim.size, room, Math.floor((room * claim.weight) / weights + 1e-6));
    shares.set(claim, share);
    room -= share;
    weights -= claim.weight;
  }
  return claims.map((claim) => shares.get(claim) ?? 0);
}
