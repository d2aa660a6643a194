export interface User {
  id: number;
  name: string;
  email: string;
}

export const users = new Map<number, User>();

let nextId = 1;

export function addUser(name: string, email: string): User {
  const user = { id: nextId++, name, email };
  users.set(user.id, user);
  return user;
}
