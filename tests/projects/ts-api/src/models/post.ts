export interface Post {
  id: number;
  userId: number;
  title: string;
  body: string;
}

export const posts: Post[] = [];

export function addPost(fields: Omit<Post, 'id'>): Post {
  const post = { id: posts.length + 1, ...fields };
  posts.push(post);
  return post;
}
