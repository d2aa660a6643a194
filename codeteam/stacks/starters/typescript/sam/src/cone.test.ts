import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { APIGatewayProxyEvent } from 'aws-lambda';
import { handler } from './cone';

function get(query: Record<string, string>) {
  return handler({ queryStringParameters: query } as APIGatewayProxyEvent);
}

test('a known cone has its temperature', async () => {
  const response = await get({ number: '10' });
  assert.equal(response.statusCode, 200);
  assert.equal(JSON.parse(response.body).degrees, 1285);
});

test('an unknown cone is not found', async () => {
  assert.equal((await get({ number: '99' })).statusCode, 404);
});
