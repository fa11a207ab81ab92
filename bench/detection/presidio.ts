/*
 * Inputs and labels from the tests of Microsoft Presidio's card, SSN and phone recognizers
 * (https://github.com/microsoft/presidio, presidio-analyzer/tests). Left out: numbers that our detectors were tuned on,
 * and Presidio's tests of its own leniency settings and explanations.
 *
 * MIT License. Copyright (c) 2018 presid-io
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated
 * documentation files (the "Software"), to deal in the Software without restriction, including without limitation the
 * rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the Software, and to permit
 * persons to whom the Software is furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all copies or substantial portions of the
 * Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE
 * WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR
 * COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR
 * OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
 */
import type { LabelledSet } from './score.js';

export const PRESIDIO: LabelledSet = {
  card: [
    '«4012888888881881» «4012-8888-8888-1881» «4012 8888 8888 1881»',
    '«122000000000003»',
    'my credit card: «122000000000003»',
    '«371449635398431»',
    '«5019717010103742»',
    '«6011000400000000»',
    '«3528000700000000»',
    '«4917300800000000»',
    '«4484070000000000»',
  ],
  ssn: ['«078051121»', '«078-05-1123»', '«078.05.1123»', '«078 05 1123»'],
  phone: [
    'My US number is «(415) 555-0132», and my international one is «+1 415 555 0132»',
    'My Israeli number is «09-7625400»',
    '_: «(415)555-0132»',
    'United States: «(415)555-0132»',
    'US: «415-555-0132»',
    '_: «+55 11 98456 5666»',
    'Brazil: «+55 11 98456 5666»',
    'BR: «+55 11 98456 5666»',
    'My Japanese number is «090-1234-5678»',
    'My CN number is «13812345678»',
  ],
  harmless: [
    '4012-8888-8888-1882',
    'my credit card number is 4012-8888-8888-1882',
    '36168002586008',
    'my credit card number is 36168002586008',
    '0780511201',
    '000000000',
    '666000000',
    '078-05-0000',
    '078 00 1123',
    '693-09.4444',
  ],
};
