import { cartTotal } from './cart.js';

const PRICES = { pen: 1.1, notebook: 4, stamp: 0.5 };

/** Prices an order as it arrives from the shop's form. */
export function checkout(order) {
  const lines = order.map(({ item, quantity }) => ({ price: PRICES[item], quantity }));
  return { charge: cartTotal(lines) };
}
