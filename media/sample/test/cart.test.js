import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cartTotal, itemCount } from '../src/cart.js';

test('an empty cart costs nothing', () => {
  assert.equal(cartTotal([]), 0);
});

test('adds up the lines', () => {
  const lines = [
    { price: 4, quantity: 2 },
    { price: 0.5, quantity: 1 },
  ];
  assert.equal(cartTotal(lines), 8.5);
});

test('counts the items', () => {
  assert.equal(itemCount([{ price: 4, quantity: 2 }]), 2);
});
