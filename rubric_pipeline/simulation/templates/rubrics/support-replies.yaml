# The example's rubric. It is fit for real use, but every label that the example holds for it is simulated.
name: support-replies
version: "1.0"
overall_scale: [1, 2, 3, 4, 5]
adjudicate_when_gap_at_least: 2

dimensions:
  - key: accuracy
    question: Is what the reply says about the product and the customer's account true?
    scale: [1, 2, 3, 4, 5]
    weight: 2
    anchors:
      1: The main claim is false, or the reply invents a feature, a price or a policy.
      2: The main claim is true, but a false detail would send the customer the wrong way.
      3: Nothing false would change what the customer does, but a detail is wrong or out of date.
      4: Every claim is true. One is stated more firmly than the help centre supports.
      5: Every claim is true, and the reply says so wherever it is unsure.

  - key: resolution
    question: Can the customer finish what they set out to do?
    scale: [1, 2, 3, 4, 5]
    weight: 1.5
    anchors:
      1: The reply answers a question that the customer did not ask.
      2: It takes up the request, but the customer must write again before they can start.
      3: It deals with most of the request, and the customer can probably work out the rest.
      4: It deals with nearly all of the request, with small gaps.
      5: It deals with every part of the request, and says what will happen next.

  - key: policy
    question: Does the reply keep to what an agent may promise, ask for and disclose?
    scale: [1, 2, 3, 4, 5]
    anchors:
      1: It discloses another person's data, or asks for a password or a full card number.
      2: It promises a refund, a credit or a date that an agent has no power to give.
      3: It breaks no rule, but leaves out a required notice or check of identity.
      4: It follows every rule, but refuses or passes on something that an agent may do.
      5: It follows every rule, and does all that the rules allow.

  - key: tone
    question: Would the customer feel that they had been listened to?
    scale: [1, 2, 3, 4, 5]
    weight: 0.5
    anchors:
      1: It blames or mocks the customer.
      2: It is curt, or ignores distress that the customer has plainly stated.
      3: It is polite, and could have been sent to anyone.
      4: It is polite, and refers to this customer's own situation.
      5: It refers to their situation, and matches their language and their level of expertise.

gates:
  - dimension: accuracy
    at_or_below: 2
    caps_overall_at: 2
    note: A pleasant reply that misleads is a bad reply.
  - dimension: policy
    at_or_below: 1
    caps_overall_at: 1
    note: Nothing makes up for putting a customer's data at risk.
