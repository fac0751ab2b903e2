/** What one line of the cart costs, in dollars. */
export function lineTotal({ price, quantity }) {
  if (!Number.isInteger(quantity) || quantity < 1) {
    throw new RangeError(`Bad quantity: ${quantity}`);
  }
  return price * quantity;
}

/** What the whole cart costs, in dollars. */
export function cartTotal(lines) {
  return lines.reduce((sum, line) => sum + lineTotal(line), 0);
}

export function itemCount(lines) {
  return lines.reduce((sum, line) => sum + line.quantity, 0);
}
