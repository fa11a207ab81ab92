import { h, render } from 'preact';
import { adoptToken } from './client.js';
import { listenToKeyboard } from './keyboard.js';
import { App } from './shell.js';

adoptToken();
// The link of a restarted console, pasted over this page, changes only the fragment.
addEventListener('hashchange', () => adoptToken() && location.reload());
document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';
listenToKeyboard();
render(h(App, null), document.body);
