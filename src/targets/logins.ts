const LOGIN = /(?<=^https?:\/\/)[^/]*@/;

export const withoutLogin = (url: string): string => url.replace(LOGIN, "");
