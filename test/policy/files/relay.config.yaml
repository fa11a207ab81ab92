name: desk
agents:
  intake: { purpose: Réception des dossiers 受付, starts: true }
  triage:
    purpose: Classify complaints
    can: [account.read, credit]
  ledger:
    purpose: Post credits
routes:
  intake:
    triage:
      context:
        type: object
        properties:
          churn: { type: string, labels: [risk] }
        required: [churn]
  triage:
    ledger:
actions:
  credit:
    params: { type: object, properties: { cents: { type: number } }, required: [cents] }
    rule: params.cents < 5000
    approval: { by: [operator], within: 2h }
    performedBy: ledger
memory:
sections:
  voice:
    version: 2
    text: |
      Soyez brève.
      Пишите просто.
