import type { APIGatewayProxyEvent, APIGatewayProxyResult } from 'aws-lambda';

const cones = new Map([['04', 1063], ['6', 1222], ['10', 1285]]);

function reply(statusCode: number, body: unknown): APIGatewayProxyResult {
  return { statusCode, headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
}

export async function handler(event: APIGatewayProxyEvent): Promise<APIGatewayProxyResult> {
  const cone = event.queryStringParameters?.number ?? '6';
  const degrees = cones.get(cone);
  if (degrees === undefined) {
    return reply(404, { error: 'cone not found' });
  }
  return reply(200, { cone, degrees });
}
